/* The number of elements in an array. It is here because every folder may use this one. */
#pragma once

#define SCL_COUNT(array) (sizeof(array) / sizeof *(array))
