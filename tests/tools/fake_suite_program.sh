#!/bin/bash
# Stands in for a program of the conformance suite. Its sub-tests are the lines of the file `subtests` beside it, and
# what each does follows from the start of its name. Every run leaves a line in $FAKE_DIARY as it starts and ends.

if [[ $1 == --list ]]; then
    exec sed 's/^/\t/' subtests
fi
name=${*: -1}
[[ $name == small_images ]] && name=${*: -2:1}
[[ $0 == *conversions ]] && name=conversions

verdict() {
    echo "{\"results\": {\"$name\": \"$1\"}}" >"$CL_CONFORMANCE_RESULTS_FILENAME"
}

echo $$ >"$name.pid"
echo "start $0 $*" >>"$FAKE_DIARY"
trap 'echo "end $0 $*" >>"$FAKE_DIARY"' EXIT
echo "Compute Device Name = Fake, on $OCL_ICD_VENDORS"
echo "limits: ${SOFTCL_LIMITS:-none}"
case $name in
fails*)
    printf '</pre><script>alert(1)</script> ]]> & \033[1m \377\000 the cause\n'
    verdict fail
    exit 1
    ;;
floods*)
    seq 100000
    exit 1
    ;;
skips*)
    echo "no such extension"
    verdict skip
    ;;
crashes*)
    verdict pass
    ulimit -c 0
    kill -SEGV $$
    ;;
hangs*)
    [[ -e $FAKE_DIARY.go ]] || sleep 600
    verdict pass
    ;;
vanishes*) ;;
*atomic*)
    echo "cpus: $(nproc)"
    verdict "${FAKE_ATOMICS:-pass}"
    ;;
bufferreadwriterect)
    echo "$FAKE_COMPLAINT"
    verdict fail
    exit 1
    ;;
holds_*)
    # So many MiB, until $FAKE_CROWD sub-tests have started.
    python3 -c "import sys, time
held = b'x' * (${name//[!0-9]/} << 20)
while open(sys.argv[1]).read().count('start') < $FAKE_CROWD:
    time.sleep(0.02)" "$FAKE_DIARY"
    verdict pass
    ;;
spawns*)
    python3 -c "import subprocess, sys, threading
command = [sys.executable, '-c', 'import time; held = bytes([1]) * (100 << 20); time.sleep(60)']
threading.Thread(target=subprocess.run, args=[command]).start()"
    verdict pass
    ;;
delegates*)
    # An orphan works for a fifth of a second of CPU time, as a driver's compiler might.
    (python3 -c "import time
while time.process_time() < 0.2:
    pass" &) | cat
    verdict pass
    ;;
*)
    sleep "${FAKE_SECONDS:-0}"
    verdict pass
    ;;
esac
