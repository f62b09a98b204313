package inspect

import (
	"slices"

	"github.com/chevron/chevron/internal/colpath"
	"github.com/chevron/chevron/pqcore"
)

// chooseLeaves returns the columns at or under the paths, in the file's order.
func chooseLeaves(schema *pqcore.Schema, paths []string) ([]*pqcore.Column, error) {
	if len(paths) == 0 {
		return schema.Columns, nil
	}
	chosen := map[*pqcore.Node]bool{}
	for _, text := range paths {
		path, err := colpath.Resolve(text, namesOf(schema.Fields))
		if err != nil {
			return nil, err
		}
		node := &pqcore.Node{Children: schema.Fields}
		for depth, name := range path {
			siblings := fieldsOf(node, name)
			i := slices.Index(namesOf(siblings), name)
			if i < 0 {
				return nil, colpath.Missing(path[:depth+1], namesOf(siblings))
			}
			node = siblings[i]
		}
		mark(node, chosen)
	}
	return slices.DeleteFunc(slices.Clone(schema.Columns), func(c *pqcore.Column) bool { return !chosen[c.Node] }), nil
}

// fieldsOf returns the nodes among which name should be. As in other commands, a path need not name the groups that
// only make a list or a map; but it may, since a report's names do.
func fieldsOf(node *pqcore.Node, name string) []*pqcore.Node {
	for wrapping := false; !slices.Contains(namesOf(node.Children), name); {
		wrapping = node.Logical.Kind == pqcore.List || node.Logical.Kind == pqcore.Map ||
			wrapping && node.Repetition == pqcore.Repeated
		last := len(node.Children) - 1
		if !wrapping || last < 0 || node.Children[last].Type != pqcore.Group {
			break
		}
		node = node.Children[last]
	}
	return node.Children
}

func namesOf(nodes []*pqcore.Node) []string {
	names := make([]string, len(nodes))
	for i, node := range nodes {
		names[i] = node.Name
	}
	return names
}

func mark(node *pqcore.Node, chosen map[*pqcore.Node]bool) {
	chosen[node] = true
	for _, child := range node.Children {
		mark(child, chosen)
	}
}
