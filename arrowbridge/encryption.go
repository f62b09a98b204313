package arrowbridge

import (
	"fmt"
	"maps"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/chevron/chevron/internal/colpath"
	"github.com/chevron/chevron/internal/columnar/conform/schemameta"
	"github.com/chevron/chevron/internal/setting"
	"github.com/chevron/chevron/pqcore"
)

// resolveEncryption returns the options with a path of the file for each leaf that ColumnKeys covers.
func resolveEncryption(opts *pqcore.Encryption, stored *pqcore.Schema) (*pqcore.Encryption, error) {
	if opts == nil || len(opts.ColumnKeys) == 0 {
		return opts, nil
	}
	covered, err := findEncryptedLeaves(stored, slices.Sorted(maps.Keys(opts.ColumnKeys)))
	if err != nil {
		return nil, fmt.Errorf("%w: %w", setting.EncryptColumn, err)
	}
	resolved := *opts
	resolved.ColumnKeys = map[string]string{}
	narrowest := map[string]int{} // for each leaf, how many leaves the path that gave it its key has
	for _, path := range slices.Sorted(maps.Keys(covered)) {
		leaves := covered[path]
		for _, leaf := range leaves {
			width, hasKey := narrowest[leaf]
			switch {
			case !hasKey || len(leaves) < width:
				narrowest[leaf] = len(leaves)
				resolved.ColumnKeys[leaf] = opts.ColumnKeys[path]
			case len(leaves) == width && resolved.ColumnKeys[leaf] != opts.ColumnKeys[path]:
				return nil, fmt.Errorf("%w gives column %s two keys", setting.EncryptColumn, leaf)
			}
		}
	}
	return &resolved, checkVariants(resolved.ColumnKeys, nil, stored.Fields)
}

// checkVariants refuses a Variant whose leaves have different keys. The leaf that holds a value depends on how each
// file is shredded, so a key for one of them protects no field. The nodes are the children of path.
func checkVariants(keys map[string]string, path []string, nodes []*pqcore.Node) error {
	for _, node := range nodes {
		below := append(slices.Clip(path), node.Name)
		if node.Logical.Kind == pqcore.Variant && len(slices.Compact(leafKeys(keys, below, node))) > 1 {
			return fmt.Errorf("%s is a Variant, so %w can give a key only to all of it",
				colpath.Format(below...), setting.EncryptColumn)
		}
		if err := checkVariants(keys, below, node.Children); err != nil {
			return err
		}
	}
	return nil
}

// leafKeys returns the name of the key, or "", for each leaf of the node at a path.
func leafKeys(keys map[string]string, path []string, node *pqcore.Node) (names []string) {
	if len(node.Children) == 0 {
		return []string{keys[colpath.Format(path...)]}
	}
	for _, child := range node.Children {
		names = append(names, leafKeys(keys, append(slices.Clip(path), child.Name), child)...)
	}
	return names
}

// findEncryptedLeaves returns the file's paths of the leaves under each path. A leaf may also be named by its path in
// the file, as File.Encryption does.
func findEncryptedLeaves(stored *pqcore.Schema, paths []string) (map[string][]string, error) {
	isLeaf := map[string]bool{}
	for _, column := range stored.Columns {
		isLeaf[colpath.Format(column.Path()...)] = true
	}
	groups, err := findLeaves(stored, slices.DeleteFunc(slices.Clone(paths), func(p string) bool { return isLeaf[p] }))
	if err != nil {
		return nil, err
	}
	covered := map[string][]string{}
	for _, path := range paths {
		if isLeaf[path] {
			covered[path] = []string{path}
		}
		for _, leaf := range groups[path] {
			covered[path] = append(covered[path], colpath.Format(leaf.column.Path()...))
		}
	}
	return covered, nil
}

// secretColumns returns the top-level columns with values that someone who can read the footer may have no key for.
// The options must be resolved.
func secretColumns(opts *pqcore.Encryption, stored *pqcore.Schema) (names []string) {
	if opts == nil {
		return nil
	}
	for _, column := range stored.Columns {
		path := column.Path()
		keyName, isNamed := opts.ColumnKeys[colpath.Format(path...)]
		isEncrypted := isNamed || len(opts.ColumnKeys) == 0
		if opts.PlainFooter && isEncrypted || isNamed && keyName != opts.FooterKey {
			names = append(names, path[0])
		}
	}
	return slices.Compact(names)
}

// checkCoverings refuses a secret geometry column whose boxes are not secret. A point's box is the point.
func checkCoverings(schema *arrow.Schema, secret []string) error {
	if len(secret) == 0 {
		return nil
	}
	for geometry, coverings := range schemameta.Coverings(schemameta.Fit(schema).Metadata()) {
		for _, covering := range coverings {
			if slices.Contains(secret, geometry) && !slices.Contains(secret, covering) {
				return fmt.Errorf("column %s holds a box around each value of %s, and would give them away; "+
					"%w must give it a key too",
					colpath.Format(covering), colpath.Format(geometry), setting.EncryptColumn)
			}
		}
	}
	return nil
}
