#!/bin/sh
# Prints the Rust target that matches this R for Windows.
case $("$R_HOME/bin$R_ARCH_BIN/Rscript.exe" --vanilla -e 'cat(R.version[["arch"]])') in
  aarch64) echo aarch64-pc-windows-gnullvm ;;
  *) echo x86_64-pc-windows-gnu ;;
esac
