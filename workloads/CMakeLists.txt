file(GLOB sources CONFIGURE_DEPENDS *.cpp)
add_library(workloads STATIC ${sources})
target_include_directories(workloads PUBLIC .)
# So that the serial loops are vectorised, as a user's would be.
target_compile_options(workloads PRIVATE -O3)
target_link_libraries(workloads PUBLIC streamfuse PRIVATE fmt::fmt)
