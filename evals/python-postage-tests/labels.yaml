summary: Turns three tests into one table, with more rows.
labelledBy: model
tags: [python, tests]
defects:
  - category: tests
    why: The second argument of assertTrue is its message, so any price but zero passes.
    file: tests/test_postage.py
    quote: self.assertTrue(postage(grams), cents)
