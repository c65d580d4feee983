summary: Replaces a comparison with an overflow and a signed cast, which give the same answer for every pair.
labelledBy: model
tags: [rust, clean]
defects: []
