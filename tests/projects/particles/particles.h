#pragma once

void advance(int* heights, int count);
int count_above_ground(const int* heights, int count);
