summary: Speeds up the filter on a mailing's recipients.
labelledBy: model
tags: [rust, correctness, cross-file]
defects:
  - category: correctness
    why: Suppressions::add appends without sorting, so the binary search misses people who have unsubscribed since the list was loaded.
    file: src/mailer.rs
    quote: binary_search(id).is_err()
    also:
      - file: src/suppressions.rs
        quote: self.ids.push(id);
