driver_deps = [dep_aux, dep_drm]
driver_args = []
foreach driver : gallium_drivers
  subdir(driver)
  driver_deps += get_variable('dep_' + driver)
  driver_args += '-DTEPUI_WITH_' + driver.to_upper()
endforeach

dep_drivers = declare_dependency(
  link_with: static_library('drivers', 'find_devices.cpp', cpp_args: driver_args, dependencies: driver_deps),
  dependencies: driver_deps,
)
