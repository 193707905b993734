#!/bin/sh
# Runs the device linker without the toolkit's static libraries, which hold no device code and are not all archives.
top=${0%/*}/..
for word; do
  shift
  case $word in
  -l*) [ -e "$top/lib64/lib${word#-l}.a" ] && continue ;;
  *.a) [ -e "$top/lib64/${word##*/}" ] && continue ;;
  esac
  set -- "$@" "$word"
done
exec "$top/bin/nvlink" "$@"
