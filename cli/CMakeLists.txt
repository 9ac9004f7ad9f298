add_library(comparison STATIC measure.cpp report.cpp)
target_include_directories(comparison PUBLIC .)
target_link_libraries(comparison PUBLIC workloads fmt::fmt nlohmann_json::nlohmann_json)

add_executable(command main.cpp compare.cpp devices.cpp)
# In the Python package the library is beside the command.
set_target_properties(command PROPERTIES OUTPUT_NAME streamfuse
  INSTALL_RPATH "$ORIGIN;$ORIGIN/../${CMAKE_INSTALL_LIBDIR}")
target_compile_definitions(command PRIVATE STREAMFUSE_VERSION="${PROJECT_VERSION}")
target_link_libraries(command PRIVATE comparison CLI11::CLI11)
install(TARGETS command)
