project(
  'tepui',
  'cpp',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>= 1.0',
  default_options: [
    'cpp_std=c++20',
    'cpp_rtti=false',
    'buildtype=release',
    'optimization=2',
    'b_ndebug=if-release',
    'warning_level=2',
    'unity=on',
    'unity_size=24',
  ],
)

cpp = meson.get_compiler('cpp')
python = find_program('python3')
gallium_drivers = get_option('gallium-drivers')

add_project_arguments(
  '-DTEPUI_VERSION="@0@"'.format(meson.project_version()),
  '-fvisibility=hidden',
  '-fvisibility-inlines-hidden',
  '-ffunction-sections',
  '-fdata-sections',
  '-fno-math-errno',
  '-ffp-contract=off',
  '-Wno-missing-field-initializers',
  '-Wno-psabi',
  language: 'cpp',
)
if host_machine.cpu_family() == 'x86_64' and get_option('b_sanitize') == 'none'
  # Masks are counted on every draw. Each CPU since 2008 has the instruction.
  add_project_arguments('-mpopcnt', language: 'cpp')
endif
# GCC would copy and clear short blocks with x86's string instructions, which take longer to start than a draw.
add_project_arguments(cpp.get_supported_arguments('-mstringop-strategy=libcall'), language: 'cpp')
# For the compilers, which are made of many small functions.
inlining_args = cpp.get_supported_arguments('-finline-limit=200')
if get_option('unity') != 'off'
  # GCC takes each file of a unity build for a header.
  add_project_arguments(cpp.get_supported_arguments('-Wno-subobject-linkage'), language: 'cpp')
endif

# For every library that is loaded into someone else's process: it brings its own C++ runtime, hides it,
# and stays mapped so that no thread can return into unloaded code.
guest_link_args = ['-Wl,--build-id', '-Wl,--exclude-libs,ALL', '-Wl,--gc-sections', '-Wl,-z,nodelete']
if get_option('b_sanitize') == 'none'
  guest_link_args += ['-static-libstdc++', '-static-libgcc']
endif

if get_option('fuzzers')
  add_project_arguments('-fsanitize=fuzzer-no-link', language: 'cpp')
  add_project_link_arguments('-fsanitize=fuzzer-no-link', language: 'cpp')
endif

subdir('src')
if get_option('tests')
  subdir('tests')
  subdir('bench')
endif
