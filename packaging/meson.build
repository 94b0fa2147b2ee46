# What `meson install` puts beside the program.
data = get_option('datadir')
docs = data / 'doc/portent'

if meson.can_run_host_binaries()
  pages = ['portent.1']
  foreach path : sources['commands']
    pages += 'portent-@0@.1'.format(fs.stem(path).replace('_', '-'))
  endforeach
  custom_target('manual', output: pages, command: [program, 'manual', '@OUTDIR@'],
    install: true, install_dir: get_option('mandir') / 'man1')
endif

install_data('completion/portent.bash', rename: 'portent', install_dir: data / 'bash-completion/completions')
install_data('completion/_portent', install_dir: data / 'zsh/site-functions')
install_data('completion/portent.fish', install_dir: data / 'fish/vendor_completions.d')

# Laid out as in the source, so that the pages' links hold.
install_data('../README.md', '../CHANGELOG.md', '../LICENSE', install_dir: docs)
install_subdir('../docs', install_dir: docs)
install_subdir('ci', install_dir: docs / 'packaging')
install_data('portent.service', install_dir: docs / 'packaging')
foreach path : sources['embedded']
  if path.endswith('.model')
    install_data('..' / fs.replace_suffix(path, '.md'), install_dir: docs / 'models')
  endif
endforeach
