#!/bin/bash
# One job for each study file, each of which requeues itself. Run it directly, and it submits an
# array of the right length:
#   jobs/array.sbatch STUDY.ini... [-- OPTION...]

#SBATCH --job-name=rc_array
#SBATCH --output=rc_array-%A_%a.out
#SBATCH --ntasks=16
#SBATCH --mem-per-cpu=500M
#SBATCH --time=1:00:00
#SBATCH --hint=nomultithread
#SBATCH --signal=B:USR1@300
#SBATCH --requeue
#SBATCH --open-mode=append

# For your site, fill in these three lines and remove their first #.
##SBATCH --account=ACCOUNT
##SBATCH --partition=PARTITION
#module load MODULES
# How your site starts MPI programs, such as mpirun, srun or "srun --mpi=pmix".
read -ra launcher <<<"${RC_LAUNCHER:-mpirun}"

refuse() {
  echo "array.sbatch: $1" >&2
  exit 2
}

studies=()
declare -A study_of
for study; do
  [[ $study != -- ]] || break
  [[ -f $study ]] || refuse "there is no study file '$study'; options go after --"
  name=${study##*/}
  result=${name%.*}.h5
  [[ -z ${study_of[$result]} ]] || refuse "'${study_of[$result]}' and '$study' would both write '$result'"
  study_of[$result]=$study
  studies+=("$study")
done
count=${#studies[@]}
((count > 0)) || refuse "expected STUDY.ini..."

[[ -n $SLURM_ARRAY_TASK_ID ]] || exec sbatch --array="1-$count" "$0" "$@"
((SLURM_ARRAY_TASK_ID >= 1 && SLURM_ARRAY_TASK_ID <= count)) ||
  refuse "there is no study $SLURM_ARRAY_TASK_ID; they are counted from 1 to $count"

export OPENBLAS_NUM_THREADS=1
exec rc_requeue "${launcher[@]}" rc_ensemble "${@:count+2}" -- "${studies[SLURM_ARRAY_TASK_ID - 1]}"
