#!/bin/sh
# Answers the questions that build files ask to learn which GPU there is.
fields='' format=''
for word; do
  case $word in
  --query-gpu=*) fields=${word#*=} ;;
  --format=*) format=$word ;;
  esac
done
if [ -z "$fields" ]; then
  echo 'GPU 0: warplings simulator'
  exit
fi
values=''
for field in $(echo "$fields" | tr , ' '); do
  case $field in
  compute_cap) value=8.0 ;;
  name | gpu_name) value='warplings simulator' ;;
  index) value=0 ;;
  count) value=1 ;;
  *) value='[N/A]' ;;
  esac
  values=${values:+$values, }$value
done
case $format in
*noheader*) ;;
*) echo "$fields" | sed 's/,/, /g' ;;
esac
echo "$values"
