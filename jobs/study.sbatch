#!/bin/bash
# One study on 64 ranks. It requeues itself at its time limit, until the result is written.
#   sbatch jobs/study.sbatch STUDY.ini [OPTION]...

#SBATCH --job-name=rc_study
#SBATCH --output=rc_study-%j.out
#SBATCH --ntasks=64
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

export OPENBLAS_NUM_THREADS=1
exec rc_requeue "${launcher[@]}" rc_ensemble "$@"
