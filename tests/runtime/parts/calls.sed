# Writes each declaration to calls.inc as CALL(result, name, (parameters)).
s/ __ROSEHIP_DEFAULT\([^)]*\)//g
s/^(\w.*[ *])(\w+)(\(.*\));$/CALL(\1, \2, \3)/w calls.inc
