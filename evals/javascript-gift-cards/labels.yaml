summary: Tells the customer what is left on a gift card.
labelledBy: model
tags: [javascript, concurrency]
defects:
  - category: correctness
    why: One atomic update became a read and a write, so two requests at once both spend the same balance.
    file: src/cards.js
    quote: await db.query("UPDATE gift_cards SET balance = $2 WHERE code = $1", [code, remaining]);
    also:
      - file: src/cards.js
        quote: SELECT balance FROM gift_cards WHERE code = $1
      - file: src/cards.js
        quote: UPDATE gift_cards SET balance = balance - $2
