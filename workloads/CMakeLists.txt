file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(workloads STATIC ${sources})
target_include_directories(workloads PUBLIC .)
target_link_libraries(workloads PUBLIC streamfuse)
