// expect: api-error
