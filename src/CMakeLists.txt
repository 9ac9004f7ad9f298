include(${PROJECT_SOURCE_DIR}/cmake/embed.cmake)
include(${PROJECT_SOURCE_DIR}/cmake/llvm.cmake)
find_package(Boost REQUIRED)
find_library(SLEEF_LIBRARY sleef REQUIRED)
find_library(ZIP_LIBRARY zip REQUIRED)
find_path(OPENCL_HEADERS CL/cl.h REQUIRED)
find_path(XXHASH_HEADERS xxhash.h REQUIRED)

streamfuse_embed(${CMAKE_CURRENT_BINARY_DIR}/generated/embedded.hpp
  cuda_prelude backends/cuda/prelude.cu
  opencl_prelude backends/opencl/prelude.cl
  types backends/gpu/kernels/types.cl
  tile backends/gpu/kernels/tile.cl
  rows backends/gpu/kernels/rows.cl
  store backends/gpu/kernels/store.cl
  total backends/gpu/kernels/total.cl
  reduce backends/gpu/kernels/reduce.cl
  scan backends/gpu/kernels/scan.cl
  serial_scan backends/gpu/kernels/serial_scan.cl
  two_pass_scan backends/gpu/kernels/two_pass_scan.cl
  look_back_scan backends/gpu/kernels/look_back_scan.cu)

file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
add_library(streamfuse SHARED ${sources})
add_library(streamfuse::streamfuse ALIAS streamfuse)
set_target_properties(streamfuse PROPERTIES VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR} VISIBILITY_INLINES_HIDDEN ON)
target_compile_features(streamfuse PUBLIC cxx_std_20)
target_compile_options(streamfuse PRIVATE -fno-semantic-interposition)
target_include_directories(streamfuse
  PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>
  PRIVATE . ${CMAKE_CURRENT_BINARY_DIR}/generated ${OPENCL_HEADERS} ${XXHASH_HEADERS})
target_link_libraries(streamfuse PRIVATE llvm_static Boost::headers fmt::fmt TBB::tbb ${SLEEF_LIBRARY}
  ${ZIP_LIBRARY} ${CMAKE_DL_LIBS})
target_link_options(streamfuse PRIVATE LINKER:--exclude-libs,ALL,--gc-sections,-Bsymbolic-functions,--no-undefined)
install(TARGETS streamfuse EXPORT streamfuse)
