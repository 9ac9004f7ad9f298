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
file(MAKE_DIRECTORY ${package}/_native)
file(CREATE_LINK ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/streamfuse ${package}/_native/streamfuse SYMBOLIC)

file(GLOB sources CONFIGURE_DEPENDS binding/*.cpp)
nanobind_add_module(_core NB_STATIC NB_SUPPRESS_WARNINGS NOMINSIZE ${sources})
target_link_libraries(_core PRIVATE streamfuse)
target_compile_definitions(_core PRIVATE STREAMFUSE_VERSION="${PROJECT_VERSION}")
set_target_properties(_core PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${package} INSTALL_RPATH "$ORIGIN/_native")

nanobind_add_stub(python_package MODULE streamfuse._core OUTPUT ${package}/_core.pyi
  PYTHON_PATH ${CMAKE_CURRENT_BINARY_DIR} DEPENDS _core)
add_dependencies(python_package command)

# The component `python` is all that a wheel holds. in_site_packages() relies on the name and depth of _native.
set(component COMPONENT python EXCLUDE_FROM_ALL)
install(DIRECTORY streamfuse DESTINATION . ${component}
  FILES_MATCHING PATTERN *.py PATTERN py.typed PATTERN __pycache__ EXCLUDE)
install(FILES ${package}/_core.pyi DESTINATION streamfuse ${component})
install(TARGETS _core LIBRARY DESTINATION streamfuse ${component})
install(TARGETS command RUNTIME DESTINATION streamfuse/_native ${component})
install(TARGETS streamfuse LIBRARY DESTINATION streamfuse/_native ${component} NAMELINK_SKIP)
if(TARGET streamfuse_cub)
  install(TARGETS streamfuse_cub LIBRARY DESTINATION streamfuse/_native ${component})
endif()
