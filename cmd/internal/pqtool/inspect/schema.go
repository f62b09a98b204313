package inspect

import (
	"fmt"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/cmd/internal/cli"
	"github.com/chevron/chevron/internal/colpath"
	"github.com/chevron/chevron/internal/columnar/arrays"
	"github.com/chevron/chevron/internal/columnar/conform/schemameta"
	"github.com/chevron/chevron/internal/text/render"
	"github.com/chevron/chevron/pqcore"
)

// A Schema is a file's columns as they are stored and as they are read.
type Schema struct {
	File    string         `json:"file"`
	Parquet []parquetField `json:"parquet"`
	Arrow   []arrowField   `json:"arrow"`
	// PartitionBy is for a table that the file stands for.
	PartitionBy []string    `json:"partition_by,omitempty"`
	Encryption  *Encryption `json:"encryption,omitempty"`
}

type parquetField struct {
	Name       string `json:"name"`
	Repetition string `json:"repetition"`
	storedType
	FieldID  *int32         `json:"field_id,omitempty"`
	Children []parquetField `json:"children,omitempty"`
}

type storedType struct {
	Type    string `json:"type"`
	Length  int    `json:"length,omitempty"`
	Logical string `json:"logical_type,omitempty"`
}

type arrowField struct {
	Name     string       `json:"name"`
	Type     string       `json:"type"`
	Nullable bool         `json:"nullable"`
	Children []arrowField `json:"children,omitempty"`
}

// NewSchema describes both views of a file.
func NewSchema(name string, stored *pqcore.Schema, read *arrow.Schema) *Schema {
	fields := schemameta.GeometryFields(read)
	return &Schema{File: name, Parquet: parquetFields(stored.Fields), Arrow: arrowFields(fields)}
}

func typeOf(node *pqcore.Node) storedType {
	t := storedType{Type: node.Type.String()}
	if node.Type == pqcore.FixedLenByteArray {
		t.Length = node.Length
	}
	if node.Logical.Kind != pqcore.None {
		t.Logical = node.Logical.String()
	}
	return t
}

func (t storedType) physical() string {
	if t.Length > 0 {
		return fmt.Sprintf("%s(%d)", t.Type, t.Length)
	}
	return t.Type
}

func parquetFields(nodes []*pqcore.Node) []parquetField {
	fields := make([]parquetField, len(nodes))
	for i, n := range nodes {
		fields[i] = parquetField{
			Name: n.Name, Repetition: strings.ToLower(n.Repetition.String()), storedType: typeOf(n),
			FieldID: n.FieldID, Children: parquetFields(n.Children),
		}
	}
	return fields
}

func arrowFields(children []arrow.Field) []arrowField {
	fields := make([]arrowField, len(children))
	for i, child := range children {
		fields[i] = arrowField{Name: child.Name, Type: render.FieldTypeName(child), Nullable: child.Nullable}
		switch t := arrays.Storage(child.Type).(type) {
		case *arrow.MapType:
			fields[i].Children = arrowFields([]arrow.Field{t.KeyField(), t.ItemField()})
		case arrow.NestedType:
			fields[i].Children = arrowFields(t.Fields())
		}
	}
	return fields
}

// Text returns the Parquet view in the format's own notation, and then the Arrow view.
func (s *Schema) Text() string {
	var b strings.Builder
	b.WriteString(cli.Escape(s.File) + " as Parquet\n")
	printParquet(&b, s.Parquet, "  ")
	b.WriteString("\n" + cli.Escape(s.File) + " as Arrow\n")
	printArrow(&b, s.Arrow, "  ")
	if len(s.PartitionBy) > 0 {
		names := make([]string, len(s.PartitionBy))
		for i, name := range s.PartitionBy {
			names[i] = colpath.Format(name)
		}
		b.WriteString("\nPartitioned by " + cli.Escape(strings.Join(names, ", ")) + "\n")
	}
	b.WriteString(s.Encryption.text())
	return b.String()
}

func printParquet(b *strings.Builder, fields []parquetField, indent string) {
	for _, f := range fields {
		line := f.Repetition + " " + strings.ToLower(f.physical()) + " " + colpath.Format(f.Name)
		if f.Logical != "" {
			line += " (" + f.Logical + ")"
		}
		if f.FieldID != nil {
			line += fmt.Sprint(" = ", *f.FieldID)
		}
		b.WriteString(indent + cli.Escape(line))
		if len(f.Children) > 0 {
			b.WriteString(" {\n")
			printParquet(b, f.Children, indent+"  ")
			b.WriteString(indent + "}")
		}
		b.WriteString("\n")
	}
}

func printArrow(b *strings.Builder, fields []arrowField, indent string) {
	for _, f := range fields {
		line := colpath.Format(f.Name) + ": " + f.Type
		if !f.Nullable {
			line += " not null"
		}
		b.WriteString(indent + cli.Escape(line) + "\n")
		printArrow(b, f.Children, indent+"  ")
	}
}
