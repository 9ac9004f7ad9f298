streamfuse_embed(${CMAKE_CURRENT_BINARY_DIR}/generated/page_files.hpp
  page page/page.html
  algorithm page/algorithm.html
  style page/page.css)

add_library(comparison STATIC array_runner.cpp graph_runner.cpp measure.cpp predict.cpp report.cpp runner.cpp verdict.cpp
  page/break_even.cpp page/charts.cpp page/page.cpp page/plot.cpp)
target_include_directories(comparison PUBLIC . PRIVATE ${CMAKE_CURRENT_BINARY_DIR}/generated)
target_link_libraries(comparison PUBLIC workloads fmt::fmt nlohmann_json::nlohmann_json)

add_executable(command main.cpp compare.cpp devices.cpp suite.cpp array_suite.cpp graph_suite.cpp)
# In the Python package the library is beside the command.
set_target_properties(command PROPERTIES OUTPUT_NAME streamfuse
  INSTALL_RPATH "$ORIGIN;$ORIGIN/../${CMAKE_INSTALL_LIBDIR}")
target_compile_definitions(command PRIVATE STREAMFUSE_VERSION="${PROJECT_VERSION}")
# For write_atomically.
target_include_directories(command PRIVATE ${PROJECT_SOURCE_DIR}/src)
target_link_libraries(command PRIVATE comparison CLI11::CLI11)
install(TARGETS command)
