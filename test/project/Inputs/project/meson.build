project('app', 'c', default_options: ['buildtype=release'])

assert(not meson.get_compiler('c').has_function('no_such_function'))
executable('app', 'app.c', link_with: [
  static_library('mix', 'mix.c'),
  shared_library('step', 'step.c', version: '1.2.3')])
