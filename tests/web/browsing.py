"""What the tests in the browser share."""


def press(where, name):
    where.get_by_role("button", name=name, exact=True).click()
