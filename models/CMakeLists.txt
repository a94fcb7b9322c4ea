file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
rehearse_layer(models ${sources})
target_link_libraries(rehearse_models PUBLIC rehearse_sim PRIVATE Boost::headers)
