state.list, state.empty, state.none = { 1, 2 }, {}, array {}
state.sparse, state.by_id = { [5] = "x" }, map { "a" }
state.sum = 0.1 + 0.2
-- state: {"list":[1,2],"empty":{},"none":[],"sparse":{"5":"x"},"by_id":{"1":"a"},"sum":0.30000000000000004}
