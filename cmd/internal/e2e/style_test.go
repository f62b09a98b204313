package e2e

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"path"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
)

// These tests hold the source to one action in a statement, which no linter of golangci-lint does.

// A finding is a node that breaks a rule.
type finding struct {
	node    ast.Node
	problem string
}

func styleFindings(files *token.FileSet, file *ast.File) (findings []finding) {
	loopClauses := map[ast.Stmt]bool{}
	ast.Inspect(file, func(node ast.Node) bool {
		problem := ""
		switch n := node.(type) {
		case *ast.IfStmt:
			problem = checkInitializer(n.Init, n.Cond)
		case *ast.SwitchStmt:
			problem = checkInitializer(n.Init, switchTests(n)...)
		case *ast.ForStmt:
			loopClauses[n.Init] = true
			loopClauses[n.Post] = true
			if _, isCall := n.Init.(*ast.ExprStmt); isCall {
				problem = hiddenAction
			}
		case *ast.AssignStmt:
			if len(n.Rhs) > 1 && !loopClauses[n] && !isSwap(n) && !isLikePair(n) {
				problem = "assignments share a line"
			}
		case *ast.BlockStmt:
			if len(n.List) > 1 && files.Position(n.Lbrace).Line == files.Position(n.Rbrace).Line {
				problem = "statements share a line"
			}
		case *ast.CallExpr:
			if types.ExprString(n.Fun) == "cmp.Or" && len(n.Args) > 1 && isCall(n.Args[0]) && isCall(n.Args[1]) {
				problem = "cmp.Or makes all of its calls; test each result in turn"
			}
		}
		if problem != "" {
			findings = append(findings, finding{node, problem})
		}
		return true
	})
	return findings
}

const hiddenAction = "the initializer hides an action; make it a statement of its own"

// checkInitializer allows a declaration of something that is then tested, and an assignment whose outcome is.
func checkInitializer(init ast.Stmt, tests ...ast.Expr) string {
	if init == nil {
		return ""
	}
	assignment, ok := init.(*ast.AssignStmt)
	if !ok {
		return hiddenAction
	}
	for _, target := range assignment.Lhs {
		name := types.ExprString(target)
		isOutcome := assignment.Tok == token.ASSIGN && (name == "err" || name == "ok")
		if (assignment.Tok == token.DEFINE || isOutcome) && mentions(tests, name) {
			return ""
		}
	}
	return hiddenAction
}

func switchTests(s *ast.SwitchStmt) []ast.Expr {
	if s.Tag != nil {
		return []ast.Expr{s.Tag}
	}
	var tests []ast.Expr
	for _, clause := range s.Body.List {
		tests = append(tests, clause.(*ast.CaseClause).List...)
	}
	return tests
}

func mentions(expressions []ast.Expr, name string) bool {
	for _, expression := range expressions {
		for node := range ast.Preorder(expression) {
			if ident, ok := node.(*ast.Ident); ok && ident.Name == name {
				return true
			}
		}
	}
	return false
}

func isCall(e ast.Expr) bool {
	_, ok := e.(*ast.CallExpr)
	return ok
}

func isSwap(s *ast.AssignStmt) bool {
	return len(s.Rhs) == 2 && types.ExprString(s.Lhs[0]) == types.ExprString(s.Rhs[1]) &&
		types.ExprString(s.Lhs[1]) == types.ExprString(s.Rhs[0])
}

// isLikePair allows two values that are got in the same way, as in "from, to := offsets[i], offsets[i+1]".
func isLikePair(s *ast.AssignStmt) bool {
	if len(s.Rhs) != 2 || reflect.TypeOf(s.Rhs[0]) != reflect.TypeOf(s.Rhs[1]) {
		return false
	}
	switch first := s.Rhs[0].(type) {
	case *ast.IndexExpr:
		return types.ExprString(first.X) == types.ExprString(s.Rhs[1].(*ast.IndexExpr).X)
	case *ast.SliceExpr:
		return types.ExprString(first.X) == types.ExprString(s.Rhs[1].(*ast.SliceExpr).X)
	case *ast.CallExpr:
		return types.ExprString(first.Fun) == types.ExprString(s.Rhs[1].(*ast.CallExpr).Fun)
	}
	return false
}

func TestTheStyleRulesFindWhatTheyShould(t *testing.T) {
	for statement, want := range map[string]int{
		"if err := f(); err != nil {}":         0,
		"if n, err = f(); err != nil {}":       0,
		"switch n := f(); { case n > 0: }":     0,
		"a, b = b, a":                          0,
		"from, to := at[i], at[i+1]":           0,
		"for i, j := 0, n; i < j; i++ {}":      0,
		"if p.release(); p.last {}":            1,
		"if p.rows = f(); p.rows > 0 {}":       1,
		"if n := f(); other {}":                1,
		"for cancel(); open > 0; {}":           1,
		"name, size := f(), 0":                 1,
		"defer func() { stop(); wait() }()":    1,
		"return cmp.Or(j.check(), j.finish())": 1,
	} {
		files := token.NewFileSet()
		file, err := parser.ParseFile(files, "", "package p\nfunc f() {\n"+statement+"\n}", 0)
		check(t, err)
		if got := len(styleFindings(files, file)); got != want {
			t.Errorf("%s: %d findings, want %d", statement, got, want)
		}
	}
}

func TestOneActionToAStatement(t *testing.T) {
	files := token.NewFileSet()
	for _, name := range sourceFiles(t) {
		file, err := parser.ParseFile(files, path.Join(root, name), nil, parser.SkipObjectResolution)
		check(t, err)
		for _, f := range styleFindings(files, file) {
			t.Errorf("%s:%d: %s", name, files.Position(f.node.Pos()).Line, f.problem)
		}
	}
}

// The library's callers have no flags, so its messages name options through package setting.
func TestTheLibraryNamesNoFlag(t *testing.T) {
	flag := regexp.MustCompile(`--[a-z]{2}`)
	otherPrograms := strings.NewReplacer("mysqldump --tab", "") // whose flags a message may advise
	files := token.NewFileSet()
	isCommand := func(name string) bool { return within(name, "cmd", "internal/testutil") }
	for _, name := range slices.DeleteFunc(sourceFiles(t), isCommand) {
		file, err := parser.ParseFile(files, path.Join(root, name), nil, parser.SkipObjectResolution)
		check(t, err)
		for node := range ast.Preorder(file) {
			if literal, ok := node.(*ast.BasicLit); ok && flag.MatchString(otherPrograms.Replace(literal.Value)) {
				t.Errorf("%s:%d: %s names a flag", name, files.Position(node.Pos()).Line, strings.Trim(literal.Value, `"`))
			}
		}
	}
}
