glsl_sources += files(
  'condition.cpp',
  'diagnostics.cpp',
  'keywords.cpp',
  'language.cpp',
  'lexer.cpp',
  'literals.cpp',
  'macros.cpp',
  'names.cpp',
  'preprocessor.cpp',
  'version.cpp',
)
