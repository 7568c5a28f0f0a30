set(LARMOR_LAYERS
    base acc src/grid src/device src/comm src/spectral src/sums src/particles src/engine
    src/analysis src/reference src/case src/io src/run src/tools src/capi src/cli)
set(LARMOR_RUN_PARTS setup stepping outputs loop)
set(LARMOR_SOURCE_PATTERNS *.cpp *.hpp *.h *.cuh *.inc *.l *.ll *.y *.yy)

# larmor_layer(NAME [PUBLIC targets...] [PRIVATE targets...] [WITHOUT folder])
# Makes the library larmor_NAME from every source below the current folder but main.cpp.
function(larmor_layer name)
    cmake_parse_arguments(PARSE_ARGV 1 uses "" WITHOUT "PUBLIC;PRIVATE")
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp)
    list(FILTER sources EXCLUDE REGEX "/main\\.cpp$")
    if(uses_WITHOUT)
        list(FILTER sources EXCLUDE REGEX "/${uses_WITHOUT}/[^/]*$")
    endif()
    add_library(larmor_${name} STATIC ${sources})
    target_include_directories(larmor_${name} PUBLIC ${PROJECT_SOURCE_DIR} ${PROJECT_SOURCE_DIR}/src)
    target_link_libraries(larmor_${name} PUBLIC fmt::fmt ${uses_PUBLIC} PRIVATE ${uses_PRIVATE})
endfunction()

# The files of a folder that can hold an #include.
function(larmor_layer_files result folder)
    list(TRANSFORM LARMOR_SOURCE_PATTERNS PREPEND ${folder}/ OUTPUT_VARIABLE patterns)
    file(GLOB_RECURSE files ${ARGN} ${patterns})
    set(${result} ${files} PARENT_SCOPE)
endfunction()

# Makes the build of a layer fail when check_layer.cmake finds an include that it may not have.
function(larmor_enforce_layer folder)
    get_filename_component(name ${folder} NAME)
    larmor_layer_files(files ${PROJECT_SOURCE_DIR}/${folder} CONFIGURE_DEPENDS)
    set(check ${CMAKE_CURRENT_FUNCTION_LIST_DIR}/check_layer.cmake)
    set(stamp ${PROJECT_BINARY_DIR}/${folder}/includes.checked)
    add_custom_command(OUTPUT ${stamp}
        COMMAND ${CMAKE_COMMAND} -DROOT=${PROJECT_SOURCE_DIR} -DLAYER=${folder} -P ${check}
        COMMAND ${CMAKE_COMMAND} -E touch ${stamp}
        DEPENDS ${files} ${check} ${CMAKE_CURRENT_FUNCTION_LIST_FILE}
        COMMENT "Checking the includes of ${folder}" VERBATIM)
    add_custom_target(check_${name}_includes ALL DEPENDS ${stamp})
    if(TARGET larmor_${name})
        add_dependencies(larmor_${name} check_${name}_includes)
    endif()
endfunction()
