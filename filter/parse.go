package filter

import "github.com/chevron/chevron/internal/columnar/predicate/syntax"

// Parse reads a condition. Keywords may be in any case. Blank text is no filter. The error is an [*Error].
//
//	expr       = expr OR expr | expr AND expr | NOT expr | ( expr )
//	           | expr comparison expr
//	           | expr [NOT] BETWEEN expr AND expr
//	           | expr [NOT] IN ( expr, ... )
//	           | expr [NOT] LIKE expr [ESCAPE 'c']
//	           | expr IS [NOT] NULL | expr IS [NOT] TRUE | expr IS [NOT] FALSE
//	           | expr IS [NOT] DISTINCT FROM expr
//	           | expr operator expr | - expr
//	           | CASE [expr] WHEN expr THEN expr ... [ELSE expr] END
//	           | CAST(expr AS type) | TRY_CAST(expr AS type) | expr::type
//	           | function(expr, ...) | [expr, ...] | expr[expr] | expr.field
//	           | column | value
//	comparison = "=" | "==" | "!=" | "<>" | "<" | "<=" | ">" | ">="
//	operator   = "+" | "-" | "*" | "/" | "//" | "%" | "||"
//	column     = name | "quoted name"
//	value      = number | NaN | Infinity | 'string' | X'hex' | TRUE | FALSE | NULL
//	           | DATE 'string' | TIME 'string' | TIMESTAMP 'string' | TIMESTAMPTZ 'string' | INTERVAL 'string'
//
// Expressions may nest 1,000 deep. Lists, and chains of AND or OR, may have any length.
func Parse(text string) (Expr, error) {
	root, err := syntax.Parse(text)
	if err == nil && root != nil {
		err = checkCondition(root)
	}
	if err != nil {
		return Expr{}, &Error{Text: text, Offset: err.Offset, Message: err.Message}
	}
	return newExpr(root), nil
}

// checkCondition refuses a value where a column must have been meant, since such a filter would quietly keep all rows
// or none.
func checkCondition(n *syntax.Node) *syntax.Error {
	const advice = "; a name goes in double quotes or none"
	operands := n.Operands()
	switch {
	case n.Op == syntax.Constant && !n.Values[0].Kind.IsKeyword():
		return &syntax.Error{Offset: n.Offset, Message: "expected a column, found a value" + advice}
	case n.Op == syntax.And, n.Op == syntax.Or, n.Op == syntax.Not:
		for _, operand := range operands {
			if err := checkCondition(operand); err != nil {
				return err
			}
		}
	case n.IsGeneral() && (n.Op <= syntax.Like || n.Name == syntax.DistinctFrom) && isQuotedName(operands):
		return &syntax.Error{Offset: operands[0].Offset, Message: "a comparison needs a column on one side" + advice}
	}
	return nil
}

// isQuotedName reports whether the operands of a test are a string and nothing but other literals.
func isQuotedName(operands []*syntax.Node) bool {
	for _, operand := range operands {
		if operand.Op != syntax.Constant {
			return false
		}
	}
	return operands[0].Values[0].Kind == syntax.String
}
