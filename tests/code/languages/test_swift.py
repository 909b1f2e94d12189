from tests.code.marked import differences

PROJECT = {
    "Sources/Old/Shadows.swift": r"""
func shadowed(one: Receipt) {
    for (_, one) in pairs() { one.total() } // maybe Cart.total
}
""",
    "Package.swift": r"""// swift-tools-version:5.9
""",
    "Sources/Shop/Cart.swift": r"""
public protocol Priced {
    func total() -> Int
}

public struct Cart {
    let ledger = Ledger()
    public init(size: Int) {}
    public func total() -> Int {
        ledger.post(amount: 1) // calls Ledger.post
        return rate(for: 1) // calls Sources/Shop/Tax.swift:rate
    }
}
""",
    "Sources/Shop/Cart+Text.swift": r"""
extension Cart: Priced {
    var label: String { "Sum: \(total())" } // calls Cart.total
    static func empty() -> Cart { Cart(size: 0) } // calls Cart.init
}

extension Priced {
    func doubled() -> Int { total() * 2 } // maybe Cart.total
}
""",
    "Sources/Shop/Tax.swift": r"""
public func rate(for region: Int) -> Int { region }

final class Ledger {
    func post(amount: Int) {}
}
""",
    "Sources/Old/Tax.swift": r"""
func rate(for region: Int) -> Int { 2 }

struct Receipt {
    func total() -> Int { rate(for: 1) }
    func twice() -> Int { self.total() }
}
""",
    "Sources/App/main.swift": r"""
import Shop

func run(carts: [Cart], spare: Cart?, priced: any Priced) {
    let cart = Cart.empty() // calls Cart.empty
    let other: Cart = .empty() // maybe Cart.empty
    cart.total() // calls Cart.total
    other.total() // calls Cart.total
    spare?.total() // calls Cart.total
    if let found = spare { found.total() } // calls Cart.total
    for one in carts { one.total() } // calls Cart.total
    carts.map { $0.total() } // maybe Cart.total
    priced.total() // maybe Cart.total
    cart.doubled() // calls doubled
    print(cart.label) // calls Cart.label
    rate(for: 2) // calls Sources/Shop/Tax.swift:rate
}
""",
}


def test_the_marked_lines_are_exactly_the_users(memo, tmp_path):
    assert differences(memo, tmp_path / "project", PROJECT) == []
