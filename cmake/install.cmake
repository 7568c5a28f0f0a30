# What `cmake --install` and a wheel hold. The programs have the models and cases built in, and the
# copies in share/larmor are for reading.
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

# MPI and HDF5 are found where they were at the build, with no module loaded.
set_target_properties(larmor acc larmor_capi PROPERTIES INSTALL_RPATH_USE_LINK_PATH ON)

if(SKBUILD)
    set(programs ${SKBUILD_SCRIPTS_DIR})
    set(shared ${SKBUILD_DATA_DIR}/share/larmor)
else()
    set(programs ${CMAKE_INSTALL_BINDIR})
    set(shared ${CMAKE_INSTALL_DATADIR}/larmor)
endif()
install(TARGETS larmor acc DESTINATION ${programs})
install(DIRECTORY config/ DESTINATION ${shared}/cases)
install(DIRECTORY dsl_samples/ acc/lib/ DESTINATION ${shared}/models)

# pyproject.toml adds the Python package to a wheel, where only that package uses the library.
if(SKBUILD)
    set_property(TARGET larmor_capi PROPERTY VERSION)
    set_property(TARGET larmor_capi PROPERTY SOVERSION)
    install(TARGETS larmor_capi DESTINATION larmor/simulation)
    install(FILES examples/notebook.ipynb DESTINATION ${shared}/examples)
    return()
endif()

install(DIRECTORY python/larmor DESTINATION ${shared}/python PATTERN __pycache__ EXCLUDE)
install(DIRECTORY examples DESTINATION ${shared})
install(TARGETS larmor_capi EXPORT larmor-targets INCLUDES DESTINATION ${CMAKE_INSTALL_INCLUDEDIR})
install(FILES src/capi/larmor.h src/capi/larmor.f90 TYPE INCLUDE)

set(package ${CMAKE_INSTALL_LIBDIR}/cmake/larmor)
configure_package_config_file(cmake/larmor-config.cmake.in package/larmor-config.cmake
    INSTALL_DESTINATION ${package} PATH_VARS CMAKE_INSTALL_INCLUDEDIR)
write_basic_package_version_file(package/larmor-config-version.cmake COMPATIBILITY SameMinorVersion)
install(DIRECTORY ${PROJECT_BINARY_DIR}/package/ DESTINATION ${package})
install(EXPORT larmor-targets NAMESPACE larmor:: DESTINATION ${package})
