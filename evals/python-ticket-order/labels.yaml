summary: Lets customers choose the direction in which tickets are sorted.
labelledBy: model
tags: [python, security, cross-file]
defects:
  - category: security
    why: Only the start of the direction is checked, and select puts the rest into the SQL, as in "asc limit (select ...)".
    file: desk/tickets.py
    quote: |
      if not direction.startswith(("ASC", "DESC")):
          direction = "ASC"
      rows = select(
    also:
      - file: desk/sql.py
        quote: ORDER BY {order}
