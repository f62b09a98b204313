package convert

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/columnar/conform"
	"github.com/chevron/chevron/internal/fileio/input"
	"github.com/chevron/chevron/internal/setting"
	"github.com/chevron/chevron/internal/table/hive"
)

// findPathColumns returns a column for each key of the folders above the files. A dataset or a table, whose files are
// nil here, has such columns of its own.
func (j *job) findPathColumns(files fileList) ([]arrow.Field, error) {
	if !j.Reshape.PathColumns || files == nil {
		return nil, nil
	}
	if files.isDivided() { // All shards must agree on the columns and their types.
		all, err := resolveUnsharded(j)
		if err != nil {
			return nil, err
		}
		defer all.Close()
		files = all
	}
	var columns []arrow.Field
	valuesByKey := map[string][]hive.Value{}
	// Parquet in an archive is a dataset, which makes columns of the folders in there.
	isDataset := !slices.ContainsFunc(files, func(file *input.Source) bool { return file.Format != input.Parquet })
	for _, file := range files {
		name := file.Name
		if isDataset {
			name = strings.TrimSuffix(name, file.Inside())
		}
		keys, values := j.folderValues(name)
		for i, key := range keys {
			if slices.Index(keys, key) < i {
				return nil, fmt.Errorf("%s gives %s two values", file.Name, key)
			}
			if valuesByKey[key] == nil {
				columns = append(columns, arrow.Field{Name: key, Nullable: true})
			}
			valuesByKey[key] = append(valuesByKey[key], values[i])
		}
	}
	mayBePartitioned := isDataset && files[0].Inside() != ""
	if columns == nil && !mayBePartitioned {
		j.res.Notices.Tellf("%w found no key=value folder above %s", setting.PathColumns, files[0].Name)
	}
	for i, column := range columns {
		columns[i].Type = hive.Infer(valuesByKey[column.Name])
		if _, isGiven := j.Reshape.Types[column.Name]; isGiven {
			columns[i].Type = arrow.BinaryTypes.String // which is then cast
		}
	}
	return columns, nil
}

// folderValues returns the keys, under their new names, and the values of the key=value folders in a file's name.
func (j *job) folderValues(file string) (keys []string, values []hive.Value) {
	elements := strings.Split(filepath.ToSlash(file), "/")
	for _, folder := range elements[:len(elements)-1] {
		if key, value, ok := hive.Cut(folder); ok {
			keys = append(keys, j.parsedReshape.naming.Name(key))
			values = append(values, value)
		}
	}
	return keys, values
}

// planPathColumns adds the columns that folders give. As in a dataset, one that the files hold too is taken from there.
func planPathColumns(j *job, _ selection, schema *arrow.Schema) (*transform, error) {
	var added []arrow.Field
	for _, column := range j.steps.pathColumns {
		if schema.HasField(column.Name) {
			j.res.Notices.Tellf("the files have a column %s of their own, so its folders are ignored", column.Name)
		} else {
			added = append(added, column)
		}
	}
	return planEach(added, schema, func(column arrow.Field, schema *arrow.Schema) (*transform, error) {
		extended, index, err := conform.WithColumn(schema, arrow.Field{Name: column.Name, Type: column.Type})
		if err != nil {
			return nil, err
		}
		return oneToOne(extended, func(batch arrow.RecordBatch, at *cursor) (arrow.RecordBatch, error) {
			values, err := j.repeatFolderValue(at.File, column, int(batch.NumRows()))
			if err != nil {
				return nil, err
			}
			defer values.Release()
			return conform.PutColumn(batch, extended, index, values)
		}), nil
	})
}

// repeatFolderValue returns a column for rows of a file. It is null if no folder above the file has its key.
func (j *job) repeatFolderValue(file string, column arrow.Field, rows int) (arrow.ArrayData, error) {
	var text hive.Value
	keys, values := j.folderValues(file)
	if i := slices.Index(keys, column.Name); i >= 0 {
		text = values[i]
	}
	value, err := hive.Parse(text, column.Type)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	return conform.Repeat(j.res.Allocator, value, 0, rows)
}
