# The first line of a test, and the variables that NCCL 2.22 says were "set by environment".
harmless: [nccl_debug, nccl_debug_subsys, nccl_debug_file, nccl_socket_ifname, nccl_socket_family, nccl_ib_timeout,
  nccl_ib_retry_cnt, nccl_ib_gid_index, nccl_topo_dump_file, nccl_graph_dump_file]
minor: [graph]
defaults:
  agg_iters: [1]
