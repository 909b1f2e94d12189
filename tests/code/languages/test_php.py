from tests.code.marked import differences

PROJECT = {
    "public/loops.php": r"""<?php
function reassigned(\Old\Receipt $last, $next)
{
    while ($last->total()) { // maybe Cart.total
        $last = $next;
    }
}
""",
    "src/Cart.php": r"""<?php
namespace Shop;

interface Priced { public function total(): int; }

trait Doubles
{
    public function doubled(): int { return $this->total() * 2; } // maybe Cart.total
}

class Cart implements Priced
{
    use Doubles;

    public function __construct(private Ledger $ledger) {}

    public static function blank(): static
    {
        return new Cart(new Ledger()); // calls Cart.__construct
    }

    public function total(): int
    {
        $total = $this->ledger->post(amount: 1); // calls Ledger.post
        return $total + rate(1); // calls src/tax.php:rate
    }
}

class Gift extends Cart
{
    public function total(): int { return parent::total(); } // calls Cart.total
}
""",
    "src/tax.php": r"""<?php
namespace Shop;

function rate(int $region): int { return $region; }

class Ledger { public function post(int $amount) {} }
""",
    "old/Cart.php": r"""<?php
namespace Old;

function rate(int $region): int { return 2; }

class Receipt { public function total() { return rate(1); } }
""",
    "public/index.php": r"""<h1>Shop</h1>
<?php
use Shop\{Cart as Basket, Priced};
use Old\Receipt;
use function Shop\rate as levy;

function run(?Basket $spare, Priced $priced, Receipt $receipt, $anything)
{
    $cart = Basket::blank(); // calls Cart.blank
    $cart->total(); // calls Cart.total
    $spare?->total(); // calls Cart.total
    echo "Sum: {$cart->total()}"; // calls Cart.total
    \Shop\Cart::blank()->total(); // calls Cart.total, calls Cart.blank
    $priced->total(); // maybe Cart.total
    $anything->total(); // maybe Cart.total
    $receipt->total();
    $cart->doubled(); // calls Doubles.doubled
    levy(1); // calls src/tax.php:rate
    \Shop\rate(1); // calls src/tax.php:rate
    \Old\rate(1);
}
""",
}


def test_the_marked_lines_are_exactly_the_users(memo, tmp_path):
    assert differences(memo, tmp_path / "project", PROJECT) == []
