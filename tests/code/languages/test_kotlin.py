from tests.code.marked import differences

PROJECT = {
    "core/Cart.kt": r"""
package com.shop

interface Priced {
    fun total(): Int
}

class Cart(private val ledger: Ledger) : Priced {
    override fun total(): Int {
        ledger.post(1) // calls Ledger.post
        return rate(1) // calls core/Tax.kt:rate
    }

    fun show() = "Sum: ${total()}" // calls Cart.total

    companion object {
        fun empty() = Cart(Ledger())
    }
}

fun Cart.doubled(): Int = total() * 2 // calls Cart.total

fun String.shout() = this
""",
    "core/Tax.kt": r"""
package com.shop

fun rate(region: Int) = region
""",
    "old/Tax.kt": r"""
package com.old

fun rate(region: Int) = 2

class Receipt {
    fun total() = rate(1)
}
""",
    "src/main/java/com/shop/Ledger.java": r"""
package com.shop;

public class Ledger {
    public void post(int amount) {}
    int audit(Cart cart) { return cart.total(); } // calls Cart.total
}
""",
    "app/Main.kt": r"""
package com.app

import com.old.Receipt
import com.shop.Cart
import com.shop.Priced
import com.shop.doubled
import com.shop.rate as levy

class Screen {
    fun total() = 0

    fun draw(carts: List<Cart>, priced: Priced, receipt: Receipt?) {
        val cart = Cart.empty() // calls Cart.empty
        cart.total() // calls Cart.total
        for (one in carts) one.total() // calls Cart.total
        carts.map { it.total() } // maybe Cart.total
        with(cart) { total() } // maybe Cart.total
        total()
        priced.total() // maybe Cart.total
        receipt?.total()
        cart.doubled() // calls doubled
        levy(region = 1) // calls core/Tax.kt:rate
        com.shop.rate(1) // calls core/Tax.kt:rate
        "text".shout() // maybe shout
    }
}
""",
}


def test_the_marked_lines_are_exactly_the_users(memo, tmp_path):
    assert differences(memo, tmp_path / "project", PROJECT) == []
