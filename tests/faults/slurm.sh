#!/bin/sh
# Stands in for Slurm's commands, under their names. A real cluster's queue could not be put back
# before each fault, and its tasks would run out of the injector's reach.
#
# Each job has one task, and is a file in $QUEUE: its state, its log and its command. One squeue
# lists it as waiting, and it runs inside the next.
case ${0##*/} in
scontrol)
    echo 'MaxArraySize = 1'
    ;;
sbatch)
    for option; do
        case $option in
        --job-name=*) name=${option#*=} ;;
        --output=*) log=${option#*=} ;;
        --wrap=*) command=${option#*=} ;;
        esac
    done
    printf '%s\n' PENDING "${log%\%a}0" "$command" >"$QUEUE/$name"
    ;;
squeue)
    for job in "$QUEUE"/*; do
        [ -e "$job" ] || continue
        { read -r state; read -r log; read -r command; } <"$job"
        if [ "$state" = DUE ]; then
            SLURM_ARRAY_TASK_ID=0 sh -c "$command" 2>&1 | cat >"$log"
            rm "$job"
        else
            echo "${job##*/}|0|${job##*/}|$state|n1"
            [ "$state" != PENDING ] || printf '%s\n' DUE "$log" "$command" >"$job"
        fi
    done
    ;;
scancel)
    shift
    cd "$QUEUE" && rm "$@"
    ;;
esac
