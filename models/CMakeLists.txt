file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
rehearse_layer(models ${sources})
target_link_libraries(rehearse_models PUBLIC rehearse_sim PRIVATE Boost::headers)
# These use few templates.
set_target_properties(rehearse_models PROPERTIES UNITY_BUILD_BATCH_SIZE 42)
