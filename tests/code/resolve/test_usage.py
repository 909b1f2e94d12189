"""Each project marks its lines: "calls" for a caller of the symbol, "maybe" for a possible user."""

import pytest

from tests.code.marked import differences

PYTHON = {
    "src/shop/__init__.py": "from .cart import Cart as Basket\nfrom .tax import *\n",
    "src/shop/tax.py": """
def rate(region):
    return rate(region.parent)  # calls rate

def shadowed(rate, other=None):
    # The rate is a parameter.
    return rate(other, rate=1)

def rebound():
    rate = rate  # calls rate
""",
    "src/shop/cart.py": """
from . import tax

class Base:
    def __init__(self): ...
    def total(self): ...

class Cart(Base):
    def total(self):
        return super().total() + tax.rate(1)  # calls rate, calls Base.total

    @property
    def twin(self) -> "Cart | None":
        return self

    def show(self, others: list["Cart"], base: Base, anything):
        self.total()  # calls Cart.total
        self.twin.total()  # calls Cart.total
        [other.total() for other in others]  # calls Cart.total
        base.total()  # maybe Cart.total, calls Base.total
        anything.total()  # maybe Cart.total, maybe Base.total
        "text".total()
        getattr(self, "total")  # maybe Cart.total, maybe Base.total

class Receipt:
    def __init__(self):
        self.cart = Cart()  # calls Base.__init__

    def total(self):
        return sorted([], key=self.cart.total)  # calls Cart.total
""",
    "app.py": """
import shop
import os
from shop import Basket, rate as levy

@levy  # calls rate
def main():
    shop.rate(1)  # calls rate
    os.rate(1)
    Basket().total()  # calls Cart.total, calls Base.__init__
""",
    "broken.py": "def f(:\n    x = (rate(1  # maybe rate\n",
    "jobs.yaml": "run: shop.tax.rate  # maybe rate\n",
    "tests/conftest.py": """
import pytest
from shop.cart import Cart

@pytest.fixture
def cart():
    return Cart()  # calls Base.__init__
""",
    "tests/test_cart.py": "def test_it(cart):\n    cart.total()  # calls Cart.total\n",
}
TYPESCRIPT = {
    "tsconfig.json": '{"compilerOptions": {"paths": {"@/*": ["./src/*"],}}, // note\n}',
    "src/price.ts": """
export function price(n: number) { return n }
export interface Priced { total(): number }
export class Cart implements Priced {
  constructor(private inner?: Cart) {}
  total() { return this.inner!.total() + price(1) } // calls Cart.total, calls price
}
export class Big extends Cart {
  sum = () => this.total() // calls Cart.total
}
""",
    "src/widget.tsx": "export default function Widget() { return <b /> }\n",
    "src/index.ts": 'export * from "./price.js"\nexport { default as Panel } from "./widget"\n',
    "src/page.tsx": """
import { price as cost, Big, Panel, type Priced } from "@/index"
import * as all from "./price"
const Late = lazy(() => import("./widget")) // maybe Widget
export function Page(p: Priced, items: number[]) {
  items.map(x => cost(x)) // calls price
  all.price(2) // calls price
  { const cost = 1; cost }
  new Big().total() // calls Cart.total, calls Cart.constructor
  p.total() // maybe Cart.total
  return <Panel> {/* calls Widget */}
  </Panel>
}
""",
}
JAVASCRIPT = {
    "lib/tax.js": """
function rate() {}
function Cart() {}
Cart.prototype.total = function () { return rate() } // calls rate
Cart.prototype.show = function () { return this.total() } // calls Cart.total
module.exports = { rate, Cart }
""",
    "lib/one.js": "function single() {}\nmodule.exports = single\n",
    "main.js": """
const { rate: levy, Cart } = require("./lib/tax")
const tax = require("./lib/tax")
const only = require("./lib/one")
levy() // calls rate
tax.rate() // calls rate
only() // calls single
new Cart().total() // calls Cart.total
function f(rate) { return rate() }
""",
}
GO = {
    "go.mod": "module example.test/shop\n",
    "tax/tax.go": """package tax
type Cart struct{}
type Big struct{ Cart }
func Rate() int { return 1 }
func New() *Cart { return nil }
""",
    "tax/cart.go": """package tax
func (c *Cart) Total() int { return Rate() } // calls tax/tax.go:Rate
func (b Big) Show() { b.Total() } // calls Cart.Total
""",
    "other/other.go": "package other\nfunc Rate() int { return Rate() }\n",
    "main.go": """package main
import (
    levy "example.test/shop/tax"
    "example.test/shop/other"
)
func main() {
    levy.Rate() // calls tax/tax.go:Rate
    other.Rate()
    cart := levy.New()
    cart.Total() // calls Cart.Total
    unknown().Total() // maybe Cart.Total
}
""",
}
RUST = {
    "Cargo.toml": '[package]\nname = "my-shop"\n',
    "src/lib.rs": "pub mod tax;\nmod other;\nfn go() { tax::rate(); } // calls src/tax.rs:rate\n",
    "src/other.rs": "fn rate() { rate() }\n",
    "src/tax.rs": """
pub fn rate() -> u8 { 1 }
pub struct Cart;
impl Cart {
    pub fn new() -> Self { Cart }
    pub fn total(&self) -> u8 { crate::tax::rate() } // calls src/tax.rs:rate
    fn show(&self) { self.total(); } // calls Cart.total
}
mod tests {
    use super::*;
    fn check() { assert_eq!(rate(), 1); } // calls src/tax.rs:rate
}
""",
    "tests/it.rs": """
use my_shop::tax::{rate as levy, Cart};
fn it(cart: &Cart) {
    levy(); // calls src/tax.rs:rate
    Cart::new().total(); // calls Cart.total
    assert_eq!(cart.total(), 1); // calls Cart.total
    unknown().total(); // maybe Cart.total
}
""",
}
JAVA = {
    "src/main/java/shop/Cart.java": """package shop;
public class Cart {
    public static int rate() { return 1; }
    public int total() { return rate(); } // calls Cart.rate
}
""",
    "src/main/java/shop/Big.java": """package shop;
class Big extends Cart { int show() { return total(); } } // calls Cart.total
""",
    "src/main/java/app/Other.java": "package app;\nclass Other { int total() { return total(); } }",
    "src/main/java/app/Main.java": """package app;
import shop.Cart;
import static shop.Cart.rate;
class Main {
    void run(Cart cart, Other other) {
        cart.total(); // calls Cart.total
        other.total();
        var made = new Cart();
        made.total(); // calls Cart.total
        rate(); // calls Cart.rate
        use(Cart::rate); // calls Cart.rate
        unknown().total(); // maybe Cart.total
    }
}
""",
}
C = {
    "include/tax.h": "int rate(int region);\n",
    "src/tax.c": '#include "tax.h"\nint rate(int region) { return region; }\n',
    "src/other.c": "static int rate(void) { return rate(); }\n",
    "src/main.c": """#include "tax.h"
#define TWICE (2 * rate(1)) // calls src/tax.c:rate
int main(void) { return apply(rate); } // calls src/tax.c:rate
int local(int rate) { return rate; }
""",
    "src/loose.c": "int f(void) { return rate(1); } // maybe src/tax.c:rate\n",
}
CPP = {
    "cart.hpp": "namespace shop {\nclass Cart {\n public:\n  int total();\n  int show();\n};\n}\n",
    "cart.cpp": """#include "cart.hpp"
namespace shop {
int Cart::total() { return 1; }
int Cart::show() { return total(); } // calls Cart::total
}
""",
    "main.cpp": """#include "cart.hpp"
struct Other { int total() { return 2; } };
int run(shop::Cart* cart, Other& other) {
  other.total();
  unknown().total(); // maybe Cart::total
  return cart->total(); // calls Cart::total
}
""",
}
PROJECTS = {
    "python": PYTHON,
    "typescript": TYPESCRIPT,
    "javascript": JAVASCRIPT,
    "go": GO,
    "rust": RUST,
    "java": JAVA,
    "c": C,
    "cpp": CPP,
}


@pytest.mark.parametrize("language", PROJECTS)
def test_the_marked_lines_are_exactly_the_users(memo, tmp_path, language):
    assert differences(memo, tmp_path / "project", PROJECTS[language]) == []
