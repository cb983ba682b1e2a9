project('framehouse', 'c',
  version: '0.1.0',
  license: 'MIT',
  meson_version: '>= 1.0',
  default_options: ['c_std=gnu17', 'warning_level=2', 'buildtype=release', 'b_lto=true'])

cc = meson.get_compiler('c')
add_project_arguments(
  '-D_GNU_SOURCE',
  '-DFRAMEHOUSE_VERSION="@0@"'.format(meson.project_version()),
  cc.get_supported_arguments(
    '-Wconversion', '-Wformat=2', '-Wmissing-prototypes', '-Wshadow', '-Wstrict-prototypes',
    '-Wundef', '-Wvla', '-Wwrite-strings', '-Wno-format-nonliteral',
    '-Wno-missing-field-initializers'),
  language: 'c')

codec_dependencies = [
  dependency('gio-2.0', version: '>= 2.74', include_type: 'system'),
  dependency('libxxhash', include_type: 'system'),
  dependency('libzstd', include_type: 'system'),
  cc.find_library('m'),
]
sqlite = dependency('sqlite3', version: '>= 3.38', include_type: 'system')
dependencies = codec_dependencies + [sqlite]
foreach name : ['json-c', 'libarchive', 'libedit', 'libpq', 'libssh', 'libtraceevent']
  dependencies += dependency(name, include_type: 'system')
endforeach
includes = include_directories('include')

list_files = find_program('scripts/list-files')
embedded_files = run_command(list_files, 'embedded', check: true).stdout().split()
entries = []
foreach file : embedded_files
  entries += '<file>@0@</file>'.format(file)
endforeach
# The report's charts come from Debian's packages.
foreach file : get_option('web_libraries')
  entries += '<file alias="web/@0@">@1@</file>'.format(file.split('/')[-1], file)
endforeach
embedded = import('gnome').compile_resources('embedded',
  configure_file(input: 'base/embedded.gresource.xml.in', output: 'embedded.gresource.xml',
    configuration: {'FILES': '\n'.join(entries)}),
  c_name: 'embedded', source_dir: '.')
embedded_library = static_library('embedded', embedded, dependencies: codec_dependencies,
  c_args: '-w', gnu_symbol_visibility: 'hidden')

library_sources = []
cli_sources = []
foreach file : run_command(list_files, 'sources', check: true).stdout().split()
  if file.startswith('cli/')
    cli_sources += file
  elif file != 'schema/sqlite/extension.c'
    library_sources += file
  endif
endforeach

internal = declare_dependency(
  link_with: [
    static_library('framehouse', library_sources, include_directories: includes,
      dependencies: dependencies, gnu_symbol_visibility: 'hidden'),
    embedded_library,
  ],
  include_directories: includes,
  dependencies: dependencies)

link_arguments = []
if get_option('b_sanitize') == 'thread'
  cli_sources += 'tests/thread_order.c'
  foreach name : ['mutex_lock', 'mutex_unlock', 'async_queue_push', 'async_queue_pop']
    link_arguments += '-Wl,--wrap=g_' + name
  endforeach
endif
framehouse = executable('framehouse', cli_sources, dependencies: internal,
  link_args: link_arguments, install: true)

extension = shared_module('framehouse',
  'schema/sqlite/extension.c', 'schema/sqlite/calls_table.c', 'schema/record/call_codec.c',
  'base/embedded.c', 'base/text.c',
  name_prefix: '',
  c_args: '-DFRAMEHOUSE_EXTENSION',
  include_directories: includes,
  link_with: embedded_library,
  dependencies: codec_dependencies + [sqlite.partial_dependency(compile_args: true, includes: true)],
  gnu_symbol_visibility: 'hidden',
  install: true, install_dir: get_option('libdir') / 'framehouse')

manual = find_program('scripts/manual.py')
custom_target(output: 'framehouse.1', command: [manual, 'man', framehouse], capture: true,
  install: true, install_dir: get_option('mandir') / 'man1')
custom_target(input: 'docs/schema.md', output: 'framehouse-schema.7',
  command: [manual, 'schema', '@INPUT@'], capture: true,
  install: true, install_dir: get_option('mandir') / 'man7')
install_data('cli/completion.bash', rename: 'framehouse',
  install_dir: get_option('datadir') / 'bash-completion/completions')
install_data('README.md', install_dir: get_option('datadir') / 'doc/framehouse')
foreach folder : ['docs', 'configs']
  install_subdir(folder, install_dir: get_option('datadir') / 'doc/framehouse')
endforeach

subdir('tests')
