include(${PROJECT_SOURCE_DIR}/cmake/embed.cmake)
include(${PROJECT_SOURCE_DIR}/cmake/llvm.cmake)
find_package(Boost REQUIRED)
find_package(ZLIB REQUIRED)
find_library(HIGHWAY_LIBRARY hwy REQUIRED)
find_library(VQSORT_LIBRARY hwy_contrib REQUIRED)
find_library(SLEEF_LIBRARY sleef REQUIRED)
find_library(ZIP_LIBRARY zip REQUIRED)
find_path(FAST_FLOAT_HEADERS fast_float/fast_float.h REQUIRED)
find_path(OPENCL_HEADERS CL/cl.h REQUIRED)
find_path(XXHASH_HEADERS xxhash.h REQUIRED)

streamfuse_embed(${CMAKE_CURRENT_BINARY_DIR}/generated/embedded.hpp
  cuda_prelude backends/cuda/prelude.cu
  opencl_prelude backends/opencl/prelude.cl
  types backends/gpu/kernels/types.cl
  tile backends/gpu/kernels/tile.cl
  rows backends/gpu/kernels/rows.cl
  store backends/gpu/kernels/store.cl
  scatter backends/gpu/kernels/scatter.cl
  keys backends/gpu/kernels/keys.cl
  short_sort backends/gpu/kernels/short_sort.cl
  radix_sort backends/gpu/kernels/radix_sort.cl
  library_sort backends/gpu/kernels/library_sort.cl
  total backends/gpu/kernels/total.cl
  reduce backends/gpu/kernels/reduce.cl
  scan backends/gpu/kernels/scan.cl
  serial_scan backends/gpu/kernels/serial_scan.cl
  two_pass_scan backends/gpu/kernels/two_pass_scan.cl
  look_back_scan backends/gpu/kernels/look_back_scan.cu)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(streamfuse SHARED ${sources})
# Their loops are written to be vectorised.
file(GLOB key_sources backends/cpu/keys/*.cpp)
set_source_files_properties(${key_sources} PROPERTIES COMPILE_OPTIONS -O3)
add_library(streamfuse::streamfuse ALIAS streamfuse)
# With no VERSION the file is named by its soname, so a wheel, which cannot hold links, needs one copy.
set_target_properties(streamfuse PROPERTIES
  SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR} VISIBILITY_INLINES_HIDDEN ON)
target_compile_features(streamfuse PUBLIC cxx_std_20)
target_compile_options(streamfuse PRIVATE -fno-semantic-interposition)
target_include_directories(streamfuse
  PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>
  PRIVATE . ${CMAKE_CURRENT_BINARY_DIR}/generated ${FAST_FLOAT_HEADERS} ${OPENCL_HEADERS} ${XXHASH_HEADERS})
target_link_libraries(streamfuse PRIVATE llvm_static Boost::headers fmt::fmt nlohmann_json::nlohmann_json TBB::tbb ZLIB::ZLIB
  ${SLEEF_LIBRARY} ${HIGHWAY_LIBRARY} ${VQSORT_LIBRARY} ${ZIP_LIBRARY} ${CMAKE_DL_LIBS})
target_link_options(streamfuse PRIVATE LINKER:--exclude-libs,ALL,--gc-sections,-Bsymbolic-functions,--no-undefined)
install(TARGETS streamfuse EXPORT streamfuse)

if(CMAKE_CUDA_COMPILER)
  add_library(streamfuse_cub MODULE backends/cuda/cub_module.cu)
  target_include_directories(streamfuse_cub PRIVATE .)
  add_dependencies(streamfuse streamfuse_cub)
  install(TARGETS streamfuse_cub DESTINATION ${CMAKE_INSTALL_LIBDIR})
endif()
