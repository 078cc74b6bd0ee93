#!/bin/bash
# A study of large reservoirs: the ranks of each node share one replica. It requeues itself.
#   sbatch jobs/large.sbatch STUDY.ini [OPTION]...

#SBATCH --job-name=rc_large
#SBATCH --output=rc_large-%j.out
#SBATCH --nodes=4
#SBATCH --ntasks-per-node=16
#SBATCH --mem-per-cpu=2G
#SBATCH --time=4:00:00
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
exec rc_requeue "${launcher[@]}" rc_ensemble --set "parallel.ranks_per_replica=$SLURM_NTASKS_PER_NODE" "$@"
