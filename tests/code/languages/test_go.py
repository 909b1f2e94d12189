from tests.code.marked import differences

PROJECT = {
    "go.mod": r"""module example.com/shop
""",
    "cart/cart.go": r"""// Package cart sells.
package cart

type Cart struct{}
type Receipt struct{}
type Gift struct{ *Cart }

func (c *Cart) Total() int   { return 1 }
func (r Receipt) Total() int { return 2 }

func Open() (*Cart, error)                  { return nil, nil }
func Close() (old, last Receipt, next *Cart) { return }
func limit() int                            { return 1 }

func run(anything any, byName map[string]*Cart, gift Gift) {
	cart, err := Open()
	cart.Total() // calls Cart.Total
	old, last, next := Close()
	old.Total()
	last.Total()
	next.Total() // calls Cart.Total
	anything.(*Cart).Total() // calls Cart.Total
	if receipt, ok := anything.(Receipt); ok {
		receipt.Total()
	}
	for _, one := range byName {
		one.Total() // calls Cart.Total
	}
	switch old := anything.(type) {
	case *Cart:
		old.Total() // calls Cart.Total
	case Receipt:
		old.Total()
	case Gift, *Gift:
		old.Total() // maybe Cart.Total
	}
	carts, receipts := make([]*Cart, 1), []Receipt{{}}
	carts[0].Total() // calls Cart.Total
	listed := []Cart{{}}
	listed[0].Total() // calls Cart.Total
	gift.Total() // calls Cart.Total
	gift.Cart.Total() // calls Cart.Total
}
""",
    "cart/inner_test.go": r"""package cart

func TestInner() { limit() } // calls cart/cart.go:limit
""",
    "cart/outer_test.go": r"""package cart_test

func TestOuter() { limit() }
""",
    "cart/helper_test.go": r"""package cart_test

func limit() int { return 2 }
""",
}


def test_the_marked_lines_are_exactly_the_users(memo, tmp_path):
    assert differences(memo, tmp_path / "project", PROJECT) == []


def test_the_standard_library_imports_itself_without_a_module_name(memo, tmp_path):
    project = {
        "go.mod": "module std\n",
        "go/token/token.go": "package token\n\nfunc Lookup() {}\n",
        "go/ast/ast.go": 'package ast\nimport "go/token"\nvar f = token.Lookup // calls Lookup\n',
    }
    assert differences(memo, tmp_path / "project", project) == []
