test(
  'raster',
  executable(
    'raster_test',
    files('blend_test.cpp', 'raster_test.cpp', 'sampler_test.cpp', 'texel_test.cpp'),
    dependencies: [dep_sim, dep_format, dep_gtest],
    override_options: test_options,
  ),
  protocol: 'gtest',
)
