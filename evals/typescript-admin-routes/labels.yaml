summary: Removes a route's role check, which app.ts already makes for every admin route.
labelledBy: model
tags: [typescript, clean, cross-file]
defects: []
