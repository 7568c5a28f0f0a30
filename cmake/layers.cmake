set(LARMOR_LAYERS
    acc src/grid src/device src/comm src/engine src/analysis src/io src/reference src/run src/capi src/cli)

# larmor_layer(NAME [PUBLIC targets...] [PRIVATE targets...])
# Makes the library larmor_NAME from every source below the current folder but main.cpp.
function(larmor_layer name)
    cmake_parse_arguments(PARSE_ARGV 1 uses "" "" "PUBLIC;PRIVATE")
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
    list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
    add_library(larmor_${name} STATIC ${sources})
    target_include_directories(larmor_${name} PUBLIC ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/src)
    target_link_libraries(larmor_${name} PUBLIC fmt::fmt ${uses_PUBLIC} PRIVATE ${uses_PRIVATE})
endfunction()
