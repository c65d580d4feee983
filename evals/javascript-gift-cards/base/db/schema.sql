CREATE TABLE gift_cards (
  code    text PRIMARY KEY,
  balance integer NOT NULL CHECK (balance >= 0)
);
