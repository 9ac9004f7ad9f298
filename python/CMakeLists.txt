find_package(Python 3.11 REQUIRED COMPONENTS Interpreter Development.Module)
execute_process(COMMAND ${Python_EXECUTABLE} -m nanobind --cmake_dir OUTPUT_VARIABLE nanobind_ROOT
  OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
find_package(nanobind CONFIG REQUIRED)

# The build folder gets a package that can be imported as it is, with links to the sources.
set(package ${CMAKE_CURRENT_BINARY_DIR}/streamfuse)
file(GLOB_RECURSE modules CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR}/streamfuse streamfuse/*.py streamfuse/py.typed)
foreach(module IN LISTS modules)
  cmake_path(GET module PARENT_PATH folder)
  file(MAKE_DIRECTORY ${package}/${folder})
  file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/streamfuse/${module} ${package}/${module} SYMBOLIC)
endforeach()

file(GLOB sources CONFIGURE_DEPENDS binding/*.cpp)
nanobind_add_module(_core NB_STATIC NB_SUPPRESS_WARNINGS NOMINSIZE ${sources})
target_link_libraries(_core PRIVATE streamfuse)
target_compile_definitions(_core PRIVATE STREAMFUSE_VERSION="${PROJECT_VERSION}")
set_target_properties(_core PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${package})

nanobind_add_stub(python_package MODULE streamfuse._core OUTPUT ${package}/_core.pyi
  PYTHON_PATH ${CMAKE_CURRENT_BINARY_DIR} DEPENDS _core)
