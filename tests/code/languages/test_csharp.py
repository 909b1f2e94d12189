from tests.code.marked import differences

PROJECT = {
    "src/Cart.cs": r"""
namespace Shop.Orders;

public interface IPriced { decimal Total(); }

public partial class Cart : IPriced
{
    public Customer Customer { get; set; } = new Customer(); // calls src/Customer.cs:Customer
    public decimal Total() => Tax.Rate(1) + Fee(); // calls src/Tax.cs:Rate, calls Cart.Fee
    public string Show() =>
        $"Hi {Customer.Greet()}"; // calls Customer.Greet, calls src/Customer.cs:Customer
}
""",
    "src/Cart.Fees.cs": r"""
namespace Shop.Orders
{
    partial class Cart
    {
        private decimal Fee() { return 1; }
        public decimal Twice() { return this.Total() * 2; } // calls Cart.Total
    }
}
""",
    "src/Customer.cs": r"""
namespace Shop;
public class Customer { public virtual string Greet() => "hi"; }
public class Member : Customer // calls src/Customer.cs:Customer
{
    public override string Greet() => base.Greet(); // calls Customer.Greet
}
""",
    "src/Tax.cs": r"""
namespace Shop;
public static class Tax { public static decimal Rate(int region) => 1; }
""",
    "src/Legacy.cs": r"""
namespace Legacy;
public static class Tax { public static decimal Rate(int region) => 2; }
public class Receipt { public decimal Total() => Tax.Rate(1); }
""",
    "src/Extensions.cs": r"""
using Shop.Orders;
namespace Shop.Text;
public static class Extensions
{
    public static string Describe(this IPriced priced) => "";
    public static string Shout(this string text) => text;
}
""",
    "app/Usings.cs": r"""global using Shop.Orders;
""",
    "app/Program.cs": r"""
using Shop.Text;
using Levy = Shop.Tax;
using static Shop.Tax;

class Program
{
    void Run(List<Cart> carts, IPriced priced, Legacy.Receipt receipt, dynamic anything)
    {
        var cart = new Cart();
        cart.Total(); // calls Cart.Total
        cart?.Total(); // calls Cart.Total
        foreach (var one in carts) one.Total(); // calls Cart.Total
        priced.Total(); // maybe Cart.Total
        anything.Total(); // maybe Cart.Total
        receipt.Total();
        Levy.Rate(1); // calls src/Tax.cs:Rate
        Rate(region: 1); // calls src/Tax.cs:Rate
        Shop.Tax.Rate(1); // calls src/Tax.cs:Rate
        Legacy.Tax.Rate(1);
        cart.Describe(); // calls Describe
        Extensions.Describe(cart); // calls Describe
        "text".Shout(); // maybe Shout
    }
}
""",
}


def test_the_marked_lines_are_exactly_the_users(memo, tmp_path):
    assert differences(memo, tmp_path / "project", PROJECT) == []
