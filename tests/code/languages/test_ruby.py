from tests.code.marked import differences

PROJECT = {
    "app/loops.rb": r"""
class Report
  sample = fetch
  sample.total # maybe Cart.total
end

def reassigned(items)
  last = Old::Receipt.new
  items.each do |item|
    last.total # maybe Cart.total
    last = item
  end
  last.total # maybe Cart.total
end
""",
    "lib/shop/cart.rb": r"""
require_relative "priced"

module Shop
  class Cart
    include Priced
    attr_reader :owner

    def initialize(owner)
      @owner = owner # calls Cart.owner
      @ledger = Ledger.new
    end

    def total
      @ledger.post(amount: 1) # calls Ledger.post
      Tax.rate(1) # calls Shop.Tax.rate
    end

    def empty?
      total.zero? # calls Cart.total
    end

    def empty
      total = 0
      total + doubled # calls Priced.doubled
    end
  end
end
""",
    "lib/shop/priced.rb": r"""
module Shop
  module Priced
    def doubled
      total * 2 # maybe Cart.total
    end
  end

  module Tax
    def self.rate(region) = region
  end

  class Ledger
    def post(amount:); end
  end
end
""",
    "lib/shop/text.rb": r"""
class Shop::Cart
  def show
    "Sum: #{total}" # calls Cart.total
  end
end
""",
    "lib/old.rb": r"""
module Old
  module Tax
    def self.rate(region) = 2
  end

  class Receipt
    def total
      Tax.rate(1)
    end
  end
end
""",
    "app/checkout.rb": r"""
def checkout(anything)
  cart = Shop::Cart.new("me") # calls Cart.initialize
  cart.total # calls Cart.total
  cart&.show # calls Cart.show
  cart.owner # calls Cart.owner
  cart.empty? # calls Cart.empty?
  cart.empty # calls Cart.empty
  anything.total # maybe Cart.total
  cart.send(:total) # maybe Cart.total
  Old::Receipt.new.total
  Shop::Tax.rate(2) # calls Shop.Tax.rate
end
""",
}


def test_the_marked_lines_are_exactly_the_users(memo, tmp_path):
    assert differences(memo, tmp_path / "project", PROJECT) == []
