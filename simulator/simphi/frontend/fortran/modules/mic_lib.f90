! The constants of Intel's offload runtime, and the type that status() takes.
module mic_lib
  integer, parameter :: target_none = 0, target_host = 1, target_mic = 2
  integer, parameter :: default_target_type = target_mic, default_target_number = 0
  integer, parameter :: offload_success = 0, offload_disabled = 1, offload_unavailable = 2
  integer, parameter :: offload_out_of_memory = 3, offload_process_died = 4, offload_error = 5
  type offload_status
    integer(4) :: result = offload_disabled, device_number = -1
    integer(8) :: data_sent = 0, data_received = 0
  end type
end module
