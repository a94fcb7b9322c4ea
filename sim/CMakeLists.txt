rehearse_layer(sim engine.cpp fair_share.cpp folding.cpp task_graph.cpp)
